"""The emulators on the wall clock, behind the real libraries: `cheetah-sim emulate`."""
