"""Our self-play PPO. Start at ppo.py."""
