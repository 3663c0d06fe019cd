"""The training page: curves that show convergence and overfitting, live and afterwards."""
