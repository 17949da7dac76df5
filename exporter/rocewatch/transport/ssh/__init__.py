"""Read-only terminal sessions over SSH."""

import warnings

# Importing asyncssh names ciphers that `cryptography` has deprecated, which a user can do nothing about.
warnings.filterwarnings("ignore", module=r"asyncssh\.")
