SELECT collatz_steps(120);
