"""Why a run takes as long as it does, and what would shorten it. Every figure is the timing model's estimate."""
