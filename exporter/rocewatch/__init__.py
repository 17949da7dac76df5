"""Monitoring for RoCEv2 fabrics. The modules are private: only `__version__` is public."""

__version__ = "0.1.0"
__all__ = ["__version__"]
