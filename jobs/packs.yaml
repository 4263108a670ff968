# Captured motion, real scans, MakeHuman's clothes and photographed skies, in the built-in scenes.
# First: for pack in cmu accad makehuman skies scans; do hspace-gen assets fetch $pack; done
sequences: 100
catalogues: [builtin, "pack:cmu", "pack:accad", "pack:makehuman", "pack:skies", "pack:scans"]
motions: {generated: 0}
cameras: {corner: 3, handheld: 1}
