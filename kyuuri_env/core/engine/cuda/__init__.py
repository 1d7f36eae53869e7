"""The shared step as CUDA kernels. Importing its modules imports torch."""
