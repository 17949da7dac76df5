"""Monitoring for RoCEv2 fabrics. The modules are private: only `__version__` is public."""

import warnings

__version__ = "0.1.0"
__all__ = ["__version__"]

# Importing asyncssh names ciphers that `cryptography` has deprecated, which a user can do nothing about.
warnings.filterwarnings("ignore", module=r"asyncssh\.")
