notebook: null_model
n_mirnas: 3
cor: 0.5
n_samples: 200
