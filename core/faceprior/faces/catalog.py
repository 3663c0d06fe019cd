"""The names of features and aligners. Free of NumPy, so that `--help` is quick."""

FEATURES = {
    "sface": "SFace, a neural network's embedding (needs the download)",
    "lbp": "Local binary patterns on a 15×12 grid, as in the learned prior paper",
    "pixels": "Grey levels, normalised for brightness and contrast",
}
ALIGNERS = {
    "yunet": "YuNet, a neural detector of faces and landmarks (needs the download)",
    "builtin": "OpenCV's cascades and FacePrior's own landmark model",
    "none": "The whole image is the face, already cropped",
}
BUILTIN_FEATURES = "lbp"
