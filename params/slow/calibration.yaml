notebook: calibration
repeats: 400
