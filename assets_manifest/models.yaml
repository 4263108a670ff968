# BlazePose's body and hand landmark networks, by Google, under the Apache License 2.0.
# Later wheels of mediapipe hold no weights. Only these two files are taken; the package is never installed.
wheel: mediapipe==0.10.21
python: "3.11"
platform: manylinux_2_28_x86_64
members:
  mediapipe/modules/pose_landmark/pose_landmark_full.tflite: e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f
  mediapipe/modules/hand_landmark/hand_landmark_full.tflite: 11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3
