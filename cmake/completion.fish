eplc completion fish | source
