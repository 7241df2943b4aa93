notebook: calibration
repeats: 200
real_cohorts: [osteosarcoma, breast_train, breast_test]
