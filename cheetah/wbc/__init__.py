"""Whole-body control: prioritised tasks, KinWBC and WBIC (Kim et al., 2019)."""
