"""`cheetah-robot calibrate`: finding the joints' order, signs and zeros, and the IMU's mounting."""
