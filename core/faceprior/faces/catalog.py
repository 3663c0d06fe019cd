"""The names of features and aligners. Free of NumPy, so that `--help` is quick."""

FEATURES = {
    "sface": "SFace, a neural network's embedding (needs the download)",
    "lbp": "Local binary patterns on a 15×12 grid, as in the learned prior paper",
    "texture": "LBP and local phase at several scales on a folded face: the best without a download",
    "lbp-landmarks": "Local binary patterns at four scales round each of five landmarks",
    "le": "Learning-based descriptors: histograms of learned codes for the rings round each pixel",
    "hog": "A super vector of dense PCA-HOG descriptors, as in the bootstrapping paper",
    "pixels": "Grey levels, normalised for brightness and contrast",
}
ALIGNERS = {
    "yunet": "YuNet, a neural detector of faces and landmarks (needs the download)",
    "builtin": "OpenCV's cascades and FacePrior's own landmark model",
    "none": "The whole image is the face, already cropped",
}
BUILTIN_FEATURES = "texture"
