"""How rules become machine code: compiling, its cache and its errors."""
