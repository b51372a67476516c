"""raglan-tune, which searches the knobs of Raglan's schedules. docs/tuning.md is its guide."""
