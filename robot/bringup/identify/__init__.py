"""`cheetah-robot identify`: rotor inertia, friction and delay, from legs that swing in the air."""
