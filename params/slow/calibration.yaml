notebook: calibration
repeats: 200
