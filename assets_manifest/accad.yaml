description: Everyday motions from the ACCAD Open Motion Project, as BVH (3 MB)
licence: CC-BY-3.0
credit: ACCAD Open Motion Project, The Ohio State University
tags: [accad]
subject: accad_Female1
assets:
  - {id: accad_Female1_A01_Stand, kind: motion, source: Female1_A01_Stand.bvh}
  - {id: accad_Female1_A04_Look, kind: motion, source: Female1_A04_Look.bvh}
  - {id: accad_Female1_A05_PickUpBox, kind: motion, source: Female1_A05_PickUpBox.bvh}
  - {id: accad_Female1_A07_Crouch, kind: motion, source: Female1_A07_Crouch.bvh}
  - {id: accad_Female1_A08_CrouchToLie, kind: motion, source: Female1_A08_CrouchToLie.bvh}
  - {id: accad_Female1_A09_LieT2, kind: motion, source: Female1_A09_LieT2.bvh}
  - {id: accad_Female1_A10_LieToCrouch, kind: motion, source: Female1_A10_LieToCrouch.bvh}
  - {id: accad_Female1_A11_CrawlForward, kind: motion, source: Female1_A11_CrawlForward.bvh}
  - {id: accad_Female1_A13_Skipping, kind: motion, source: Female1_A13_Skipping.bvh}
  - {id: accad_Female1_B03_Walk1, kind: motion, source: Female1_B03_Walk1.bvh}
  - {id: accad_Female1_B05_WalkBackwards, kind: motion, source: Female1_B05_WalkBackwards.bvh}
  - {id: accad_Female1_B15_WalkTurnAround180, kind: motion, source: Female1_B15_WalkTurnAround180.bvh}
  - {id: accad_Female1_C03_Run, kind: motion, source: Female1_C03_Run.bvh}
  - {id: accad_Female1_D3_ConversationGestures, kind: motion, source: Female1_D3_ConversationGestures.bvh}
  - {id: accad_Female1_D6_CartWheel, kind: motion, source: Female1_D6_CartWheel.bvh}
files:
  Female1_A01_Stand.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A01_Stand.bvh
    sha256: 97353cb04b6a95ce053d3309aa996943ea21c226ce759348770f263c136a72de
  Female1_A04_Look.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A04_Look.bvh
    sha256: 792bf5d2a657ac8608fa3071095e5b858249f5a6eb06020838c91bbd6fe9be35
  Female1_A05_PickUpBox.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A05_PickUpBox.bvh
    sha256: 1c3ce9d93ecb21ea09c1f3658d17e63f2ff1b0362128a5bad82518aaba952a69
  Female1_A07_Crouch.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A07_Crouch.bvh
    sha256: b966de11ecc6dc029efe3d5cd7d8f92a92e396681c7d46337a1ad7c2ad586afc
  Female1_A08_CrouchToLie.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A08_CrouchToLie.bvh
    sha256: bcdfbc7015559fd888320bced31b2b4c364f90645ee4c97074a3822d604c8e01
  Female1_A09_LieT2.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A09_LieT2.bvh
    sha256: b09ab579ff4d70e6167b936a2e33628dad8672a776538f300de940cba4444336
  Female1_A10_LieToCrouch.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A10_LieToCrouch.bvh
    sha256: eb5d6e9c956b760ca664c5136a091c2e350e9714f20d5d18ad666a8393e7c180
  Female1_A11_CrawlForward.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A11_CrawlForward.bvh
    sha256: 53158f27407d08c95ec0ae2547be86d7d26686208dbb80463b3d54d709e4bfef
  Female1_A13_Skipping.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_A13_Skipping.bvh
    sha256: d2f67da363a5d9c6e9c39cf3ac571ecfc26450330a23132df7e38a6983f66ad4
  Female1_B03_Walk1.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_B03_Walk1.bvh
    sha256: 8f2bbf60178a88664aba2502e0dd0f2ff452b8f3774364258c4d12b5a1a22234
  Female1_B05_WalkBackwards.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_B05_WalkBackwards.bvh
    sha256: f2d205699cfb181982638ce9913d2117fb7c4974ce362f5cf0cf67aa83a533c4
  Female1_B15_WalkTurnAround180.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_B15_WalkTurnAround180.bvh
    sha256: 9bf74337b878a0689bebbb49cb48f2405c0c718e3a8f83683ff28119ea7fd841
  Female1_C03_Run.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_C03_Run.bvh
    sha256: 499c59a40cac205c671e517d082d26a3cbc688c9061f768090d5a291c4f93ff0
  Female1_D3_ConversationGestures.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_D3_ConversationGestures.bvh
    sha256: 58142f45242d22b58c7d9c7cca04132569e65866af08e6f512e7421df47b9cd2
  Female1_D6_CartWheel.bvh:
    url: https://raw.githubusercontent.com/zlatnaspirala/matrix-engine-wgpu/ab185ebc5a2e0040fb68d2987eb276820a4d864d/public/res/bvh/mocap.cs.cmu.edu/Female1_D6_CartWheel.bvh
    sha256: 851bef94c5722e0ef4769a1d4087aaa5a981bdefef8fec408f257d2a6f9ad1c0
