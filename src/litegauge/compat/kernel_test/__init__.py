"""Upstream's kernel-test tools: input generator, kernel runner and diff report."""
