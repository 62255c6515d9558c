"""Any image encoder in torch: exact, on a GPU, or to train."""
