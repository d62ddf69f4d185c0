"""Tools that catch wiring mistakes before torque flows: doctor, calibrate and motor."""
