"""`cheetah-sim train`: Stable-Baselines3's PPO in our vector environment."""
