description: Two scans of real people and three modelled ones (8 MB)
licence: CC-BY-4.0
tags: [scans]
assets:
  - {id: hsrd_0042_man, kind: scan, source: hsrd_0042_man.glb, credit: "HSRD-100, Digital Reality Lab"}
  - {id: hsrd_0102_woman, kind: scan, source: hsrd_0102_woman.glb, credit: "HSRD-100, Digital Reality Lab"}
  - {id: valid_MENA_F_2, kind: scan, source: valid_MENA_F_2_Busi_meshopt_skinned.glb, licence: MIT,
     credit: "VALID avatars, Tiffany Do"}
  - {id: fuel_visitor, kind: scan, source: fuel_MaleVisitorOnPhone/MaleVisitorStatic.obj, credit: "OpenRobotics, Gazebo Fuel"}
  - {id: fuel_scrubs, kind: scan, source: fuel_Scrubs/scrubs.obj, credit: "OpenRobotics, Gazebo Fuel"}
files:
  hsrd_0042_man.glb:
    url: https://raw.githubusercontent.com/mosidam/Drift/bd41bcbd44413592fe2df890adb89957088605c7/src/tryon-public/models/drift-model-man.glb
    sha256: 6b3de803e0c4e282be4fa1c8c08789c9bd43ab9b9bb4597db76e28644648e62d
  hsrd_0102_woman.glb:
    url: https://raw.githubusercontent.com/mosidam/Drift/bd41bcbd44413592fe2df890adb89957088605c7/src/tryon-public/models/drift-model-woman.glb
    sha256: a7440d8e48b5a178ca0a1b89fc8d97622ee657215e282870767db28bb8a035c4
  valid_MENA_F_2_Busi_meshopt_skinned.glb:
    url: https://raw.githubusercontent.com/c-frame/valid-avatars-glb/c4719df7a2b60a96cc7f56d67e247674b68c4ea7/avatars/MENA/MENA_F_2_Busi.glb
    sha256: 17e1202c0edb1e8ff48813a3755efb2da4734185e4c0cdd33631065c603f26d3
  valid_LICENSE.txt:
    url: https://raw.githubusercontent.com/c-frame/valid-avatars-glb/c4719df7a2b60a96cc7f56d67e247674b68c4ea7/LICENSE
    sha256: df3fe1ee3def750c6e8512421dc8f61288783ef95bf99fa4229824a373f03fea
  fuel_MaleVisitorOnPhone/MaleVisitor.png:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/MaleVisitorOnPhone/meshes/MaleVisitor.png
    sha256: 664169d68e9f792beedb9c5fb90f65f47d3bfb674605f37d54679e3fcb6d3b3d
  fuel_MaleVisitorOnPhone/MaleVisitorStatic.mtl:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/MaleVisitorOnPhone/meshes/MaleVisitorStatic.mtl
    sha256: 859499b3eebd371fecb18f4d8d1c6db0630341ab461aa22a566991f841d2b80a
  fuel_MaleVisitorOnPhone/MaleVisitorStatic.obj:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/MaleVisitorOnPhone/meshes/MaleVisitorStatic.obj
    sha256: 5a5508f4adf0b69df858727b8dbce97fc6e735f35c72da9aaf0fc7b364e20db3
  fuel_MaleVisitorOnPhone/Phone.png:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/MaleVisitorOnPhone/meshes/Phone.png
    sha256: b60b4b932a7232d5449e846caed572f68c2755e0de3dc09da2e7dc622158bda9
  fuel_Scrubs/ScrubsFemaleDiffuse.png:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/Scrubs/meshes/ScrubsFemaleDiffuse.png
    sha256: f530f863a1ef0561e88d2186a8993db9eb27171c6aa6e5f31cd13f3c6bd02fc1
  fuel_Scrubs/scrubs.mtl:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/Scrubs/meshes/scrubs.mtl
    sha256: 091700af6b66b9fa6f2aa35c577545ce5dbbd871e49f1b7fc8e722badc1b1fd1
  fuel_Scrubs/scrubs.obj:
    url: https://raw.githubusercontent.com/TommasoVandermeer/Hospitalbot-Path-Planning/da3e041070b850671c84ad49371efb9033a133e0/hospital_robot_spawner/models/Scrubs/meshes/scrubs.obj
    sha256: 075f6d58f7b379187460651a76738baafdb8fc6070b669e69b42496ffd603e3c
