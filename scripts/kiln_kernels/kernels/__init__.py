"""Families of kernels and their variants, whatever their shape."""
