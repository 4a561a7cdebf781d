"""Cases that many probes share: ordinary, 1, odd and past 16, and past 65,536."""

ONE = "4x8; 1x1; 3x17; 1x65537"
TWO = "4x8 4x8; 1x1 1x1; 3x17 3x17; 1x65537 1x65537"
ROW = "4x8 8; 1x1 1; 3x17 17; 1x65537 65537"
TALL = "8x4; 1x1; 17x3; 65537x1"
IMAGE = "2x8x8x3; 1x2x2x1; 1x7x5x17; 1x257x257x1"
SINGLE = ("float32",)
