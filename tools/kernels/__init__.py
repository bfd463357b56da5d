"""The viper kernels as the chips run them: compiled by mpy-cross, and emulated by QEMU."""
