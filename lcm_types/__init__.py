"""The LCM message types of Cheetah-Software."""
