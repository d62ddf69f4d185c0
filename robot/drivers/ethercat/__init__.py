"""Cheetah 3's leg boards, on EtherCAT."""
