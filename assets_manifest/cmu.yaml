description: Clips from the CMU motion capture database, as ASF and AMC (44 MB)
licence: CMU mocap terms (free for commercial use; the data may not be resold)
credit: mocap.cs.cmu.edu, funded by NSF EIA-0196217
tags: [cmu]
assets:
  - {id: cmu_02_01, kind: motion, source: 02/02_01.amc, subject: cmu_02}
  - {id: cmu_02_02, kind: motion, source: 02/02_02.amc, subject: cmu_02}
  - {id: cmu_02_03, kind: motion, source: 02/02_03.amc, subject: cmu_02}
  - {id: cmu_02_04, kind: motion, source: 02/02_04.amc, subject: cmu_02}
  - {id: cmu_02_05, kind: motion, source: 02/02_05.amc, subject: cmu_02}
  - {id: cmu_02_06, kind: motion, source: 02/02_06.amc, subject: cmu_02}
  - {id: cmu_02_09, kind: motion, source: 02/02_09.amc, subject: cmu_02}
  - {id: cmu_03_01, kind: motion, source: 03/03_01.amc, subject: cmu_03}
  - {id: cmu_03_02, kind: motion, source: 03/03_02.amc, subject: cmu_03}
  - {id: cmu_05_02, kind: motion, source: 05/05_02.amc, subject: cmu_05}
  - {id: cmu_05_03, kind: motion, source: 05/05_03.amc, subject: cmu_05}
  - {id: cmu_05_05, kind: motion, source: 05/05_05.amc, subject: cmu_05}
  - {id: cmu_05_06, kind: motion, source: 05/05_06.amc, subject: cmu_05}
  - {id: cmu_05_07, kind: motion, source: 05/05_07.amc, subject: cmu_05}
  - {id: cmu_05_08, kind: motion, source: 05/05_08.amc, subject: cmu_05}
  - {id: cmu_05_10, kind: motion, source: 05/05_10.amc, subject: cmu_05}
  - {id: cmu_05_11, kind: motion, source: 05/05_11.amc, subject: cmu_05}
  - {id: cmu_05_14, kind: motion, source: 05/05_14.amc, subject: cmu_05}
  - {id: cmu_05_16, kind: motion, source: 05/05_16.amc, subject: cmu_05}
  - {id: cmu_05_17, kind: motion, source: 05/05_17.amc, subject: cmu_05}
  - {id: cmu_05_20, kind: motion, source: 05/05_20.amc, subject: cmu_05}
  - {id: cmu_09_01, kind: motion, source: 09/09_01.amc, subject: cmu_09}
  - {id: cmu_09_05, kind: motion, source: 09/09_05.amc, subject: cmu_09}
  - {id: cmu_09_12, kind: motion, source: 09/09_12.amc, subject: cmu_09}
  - {id: cmu_127_04, kind: motion, source: 127/127_04.amc, subject: cmu_127}
  - {id: cmu_127_05, kind: motion, source: 127/127_05.amc, subject: cmu_127}
  - {id: cmu_127_09, kind: motion, source: 127/127_09.amc, subject: cmu_127}
  - {id: cmu_127_13, kind: motion, source: 127/127_13.amc, subject: cmu_127}
  - {id: cmu_127_15, kind: motion, source: 127/127_15.amc, subject: cmu_127}
  - {id: cmu_127_17, kind: motion, source: 127/127_17.amc, subject: cmu_127}
  - {id: cmu_127_19, kind: motion, source: 127/127_19.amc, subject: cmu_127}
  - {id: cmu_127_21, kind: motion, source: 127/127_21.amc, subject: cmu_127}
  - {id: cmu_127_23, kind: motion, source: 127/127_23.amc, subject: cmu_127}
  - {id: cmu_127_24, kind: motion, source: 127/127_24.amc, subject: cmu_127}
  - {id: cmu_127_25, kind: motion, source: 127/127_25.amc, subject: cmu_127}
  - {id: cmu_127_27, kind: motion, source: 127/127_27.amc, subject: cmu_127}
  - {id: cmu_127_29, kind: motion, source: 127/127_29.amc, subject: cmu_127}
  - {id: cmu_127_31, kind: motion, source: 127/127_31.amc, subject: cmu_127}
  - {id: cmu_127_33, kind: motion, source: 127/127_33.amc, subject: cmu_127}
  - {id: cmu_14_04, kind: motion, source: 14/14_04.amc, subject: cmu_14}
  - {id: cmu_14_05, kind: motion, source: 14/14_05.amc, subject: cmu_14}
  - {id: cmu_14_21, kind: motion, source: 14/14_21.amc, subject: cmu_14}
  - {id: cmu_14_27, kind: motion, source: 14/14_27.amc, subject: cmu_14}
  - {id: cmu_14_28, kind: motion, source: 14/14_28.amc, subject: cmu_14}
  - {id: cmu_14_31, kind: motion, source: 14/14_31.amc, subject: cmu_14}
  - {id: cmu_14_33, kind: motion, source: 14/14_33.amc, subject: cmu_14}
  - {id: cmu_14_37, kind: motion, source: 14/14_37.amc, subject: cmu_14}
  - {id: cmu_16_01, kind: motion, source: 16/16_01.amc, subject: cmu_16}
  - {id: cmu_16_03, kind: motion, source: 16/16_03.amc, subject: cmu_16}
  - {id: cmu_16_05, kind: motion, source: 16/16_05.amc, subject: cmu_16}
  - {id: cmu_16_08, kind: motion, source: 16/16_08.amc, subject: cmu_16}
  - {id: cmu_16_09, kind: motion, source: 16/16_09.amc, subject: cmu_16}
  - {id: cmu_16_11, kind: motion, source: 16/16_11.amc, subject: cmu_16}
  - {id: cmu_16_13, kind: motion, source: 16/16_13.amc, subject: cmu_16}
  - {id: cmu_16_15, kind: motion, source: 16/16_15.amc, subject: cmu_16}
  - {id: cmu_16_17, kind: motion, source: 16/16_17.amc, subject: cmu_16}
  - {id: cmu_16_19, kind: motion, source: 16/16_19.amc, subject: cmu_16}
  - {id: cmu_16_21, kind: motion, source: 16/16_21.amc, subject: cmu_16}
  - {id: cmu_16_27, kind: motion, source: 16/16_27.amc, subject: cmu_16}
  - {id: cmu_16_33, kind: motion, source: 16/16_33.amc, subject: cmu_16}
  - {id: cmu_16_35, kind: motion, source: 16/16_35.amc, subject: cmu_16}
  - {id: cmu_16_39, kind: motion, source: 16/16_39.amc, subject: cmu_16}
  - {id: cmu_16_41, kind: motion, source: 16/16_41.amc, subject: cmu_16}
  - {id: cmu_16_43, kind: motion, source: 16/16_43.amc, subject: cmu_16}
  - {id: cmu_16_55, kind: motion, source: 16/16_55.amc, subject: cmu_16}
  - {id: cmu_16_57, kind: motion, source: 16/16_57.amc, subject: cmu_16}
  - {id: cmu_17_03, kind: motion, source: 17/17_03.amc, subject: cmu_17}
  - {id: cmu_17_10, kind: motion, source: 17/17_10.amc, subject: cmu_17}
  - {id: cmu_49_01, kind: motion, source: 49/49_01.amc, subject: cmu_49}
  - {id: cmu_49_03, kind: motion, source: 49/49_03.amc, subject: cmu_49}
  - {id: cmu_49_04, kind: motion, source: 49/49_04.amc, subject: cmu_49}
  - {id: cmu_49_06, kind: motion, source: 49/49_06.amc, subject: cmu_49}
  - {id: cmu_49_07, kind: motion, source: 49/49_07.amc, subject: cmu_49}
  - {id: cmu_49_08, kind: motion, source: 49/49_08.amc, subject: cmu_49}
  - {id: cmu_49_12, kind: motion, source: 49/49_12.amc, subject: cmu_49}
  - {id: cmu_49_13, kind: motion, source: 49/49_13.amc, subject: cmu_49}
  - {id: cmu_49_15, kind: motion, source: 49/49_15.amc, subject: cmu_49}
  - {id: cmu_49_18, kind: motion, source: 49/49_18.amc, subject: cmu_49}
  - {id: cmu_49_20, kind: motion, source: 49/49_20.amc, subject: cmu_49}
  - {id: cmu_49_22, kind: motion, source: 49/49_22.amc, subject: cmu_49}
files:
  02/02.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02.asf
    sha256: c50c9cf21fa50dcea0b597e8caf5a2191975cd20999935cc50ab60d44382de9b
  03/03.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/03/03.asf
    sha256: 5497a50139b2757576b476e571f7a80ff396d65b90e5b8b53e55a556c2eaaddc
  05/05.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05.asf
    sha256: a4c6127051f30c90b758ccb81f471b7375fc15b92d82ba6bf3e0d2e2d224dd90
  09/09.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/09/09.asf
    sha256: cc3aab1866fe8149dda70fbbee7cfe2d45506ea38bef31122ac97f94505a33ce
  127/127.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127.asf
    sha256: 5c28c8c780fd5ae9ece226fbfce83dbce140a11394f183cca3376d238a33f395
  14/14.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14.asf
    sha256: 60bd9d6e3138c84581da40ad824304cb1d4825e760c7457fa352d256a9fe4c8b
  16/16.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16.asf
    sha256: 755c245ec3359cec1df53eb5177cd18a7a2af4c2036234365919c4907f884e69
  17/17.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/17/17.asf
    sha256: 5ffc9575bb74fe327327db991b2f9bb87f00bd9b1a04c20583d955d396020304
  49/49.asf:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49.asf
    sha256: 2496dbef32b4e2e736699c4ea528499d3c8a1d31012974c68ae23d4a787584cb
  02/02_01.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_01.amc
    sha256: e196f67e5cee0bb575e2ed105082231166a13f81f6ff7b460f6078ed66c8e43a
  02/02_03.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_03.amc
    sha256: a79e7127adfefb15566093a02d3e030cb67cd6c9e9773be95cc26c66b908aad0
  02/02_04.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_04.amc
    sha256: df7ef2d70ee02a2ff3a207b940b5c19087e0a1d2ebb26610636fc748cabe8b95
  02/02_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_05.amc
    sha256: 103e39b8ee98bf7e4f5a1e9a383f1ca060af1c2f2605035ea2b6c28acf95315a
  02/02_06.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_06.amc
    sha256: c59b24831fe53b096c42513d4d13f086350795d8ffc2043811b745dff35f3985
  02/02_09.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_09.amc
    sha256: e86e25f2f51a81e09098dfd0ac58803d2fde9faa8f48eca8bcc8355cb6c377dc
  03/03_01.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/03/03_01.amc
    sha256: 5230fb02f18ba1cf4379f55237f05c205965acc378fa41852219ae241e6fcce1
  03/03_02.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/03/03_02.amc
    sha256: 29e72183fe0947cd8d0698d00aa451002208c77b277f4654b9b952da03d20921
  05/05_02.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_02.amc
    sha256: 99f1ed9e95d4f55411dd966d21c3a819000a05d447f922be758f3af6434d8742
  05/05_03.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_03.amc
    sha256: d7c493604e8ff62e447c6cadfec9210db64bd5f03c661eb67330aceec6347f09
  05/05_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_05.amc
    sha256: 2d2e043aab4c868e54d5d2ff3815564daade0494d3881b8f5b62756716f6920e
  05/05_06.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_06.amc
    sha256: fa40e94d6eef6da7ea11379aaaf90efcf56f2ae3c6a8591aeb49325d94051a8f
  05/05_08.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_08.amc
    sha256: c951af80c4c37ef74f7dc2205d0f608ebeff3828c4183a8bea15d46445bb270d
  05/05_11.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_11.amc
    sha256: 085899e61f939a820ef6529b4bff72cd40a94c1ec074276e039caee345a9551c
  05/05_14.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_14.amc
    sha256: a645fdd364923d2af5a1d46af4bb19a6e991b84652d090564f60d55b619749c1
  05/05_16.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_16.amc
    sha256: e7c4fb56f2109701a7d39a22a23f87f409c46be6b792a6c57d0c3a70c99f19bb
  05/05_20.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_20.amc
    sha256: 4efdcbcc8be279474604af485d9142dd1aa42678f3170385815f4e1d3ac15a05
  09/09_01.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/09/09_01.amc
    sha256: 8ce3d9e2b0e12db6650810177f75afc34fa64c8aa79f2fe4bddaec35e7b71ad2
  09/09_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/09/09_05.amc
    sha256: 3474dea8a408c41d84f6c4713811de756e6941b6b0c626758edd89ad6168210b
  09/09_12.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/09/09_12.amc
    sha256: 579e59ffc52f87e8e87797cf1874abae212793bcbe7bc1704c4ee609cdfcc56e
  127/127_04.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_04.amc
    sha256: 3975f596aaea89fbfddd6e1900ad5748ed5230b598cac1d1f33e27061470ec31
  127/127_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_05.amc
    sha256: d05e590246ba3acc4a5469615b4cde9b48fd957e6fa259223c6b830a3e01df33
  127/127_13.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_13.amc
    sha256: 5f4fa2341572412a255265a2fa759db55a233c921349d6689340bc64fa098893
  127/127_15.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_15.amc
    sha256: 2ddf382f9142279dd3f2424e6918616f03409a243876ebd90a0ce0c8b68f013d
  127/127_17.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_17.amc
    sha256: 6b2eda4c178781dcb97a48f41a933801c5691f02047a8508b73a474ad20bf2e8
  127/127_21.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_21.amc
    sha256: 37c21381bf7543669bba009bdf6ee75f1520d0c1eb3ed94c0498b0a263f505da
  127/127_23.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_23.amc
    sha256: 041b744529ea389b320a83a17d6c78be455e5a42c23254bcf1b59f4e7f9e8efa
  127/127_24.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_24.amc
    sha256: ffe3cd28a3c2f3cd71825c16bc504d00d5b98eaff377f197719cb51e3cd6acd3
  127/127_25.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_25.amc
    sha256: 2c7ad8ef53c9e3170b3354eefd24f7a5937911a81830b9adfa8ef80ddd34d8db
  127/127_29.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_29.amc
    sha256: 6ef09e35f8392a78da3d6e3c2e0762ee79886cac4bfff1d77690fc34597db4aa
  127/127_31.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_31.amc
    sha256: be1a507a83d8509e85109fa5c43960345a37cd1db620e7035b75199d34410445
  127/127_33.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_33.amc
    sha256: 7937fb3c3ac3f93313c678a3682242d30dfe0fa094829822dab7e2cffa7bbc85
  14/14_04.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_04.amc
    sha256: aeb1dda2544a69d6ff613ea34a306a3f60442526059e617726ee273e97ced831
  14/14_21.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_21.amc
    sha256: 1c27361691b1883ce56fcd935216bb71f3a6f835d91ca15787aee83ebd10a43b
  14/14_27.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_27.amc
    sha256: 2abd0e9c09a5b2ebe5a90b5a3f6db42471c5f1ef347f70df6ced56ad037d9ac0
  14/14_31.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_31.amc
    sha256: 8d24fbdb0e0072b96b8676ec7c2aff1348dafd8236d4fbb8e082b04c3304d15e
  14/14_33.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_33.amc
    sha256: 7d5cbbb2b6bbd7a8f8eb905a43d9cab3a0a75e0603b37e3810ada02d69057fc8
  14/14_37.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_37.amc
    sha256: 6fd4dfada3799c006b82b00a0ff91d506f545b630ada19ef886dee51a3dd16fd
  16/16_01.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_01.amc
    sha256: f8ec3a4b9db1f19a9aacb10fac34d838bbaa1cf1a7bedd27f847684ad4e44fe5
  16/16_03.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_03.amc
    sha256: 95c5f9f0ee96f68b55a4562e0a63efbe8372bf4bc3b96677fe7f9adba2bd7714
  16/16_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_05.amc
    sha256: 6691ca6c513f7d135ad655c92feda5281c687dc63991cf513fa8df69a7f87b6b
  16/16_08.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_08.amc
    sha256: 711166af54a1ca2d688953f2ee1ee9c00be644184aaa1609b11b4e03bf4e9557
  16/16_11.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_11.amc
    sha256: 9fc1ece1c3fb32b0e807db4d737bd80495b9cdff80efc9b74a918c00e1d23cc2
  16/16_13.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_13.amc
    sha256: d1bc0fcf894d3f78f2099905e8f030ef836660282bd8221de31a4d75d89356d3
  16/16_15.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_15.amc
    sha256: 43e426c301cbfaba4213d150c9c70cef4ab4691ded36158f1b52e69bb70f7aa7
  16/16_17.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_17.amc
    sha256: d007717f465da58c8bf7ea05d86c2418c8ce60d2fdcbab7e34b28976ae54dac6
  16/16_19.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_19.amc
    sha256: 6d285e17814d05ab1b8994b3d8563f802caf8f8f264aeae19405cb2ab22b2cc9
  16/16_33.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_33.amc
    sha256: 5ad58e22ff5dbc06c048f7ab66238aa4ce144bdc6a17819a5319df09db87aad0
  16/16_35.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_35.amc
    sha256: 396db76444652ab6ba0b21ad1204b5ead8a58c5dbd34115f391b8591403631c3
  16/16_41.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_41.amc
    sha256: 668c78d34846360afc7bbda547f0016d5ec66ac5101072a857d3b24b51b9398b
  16/16_43.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_43.amc
    sha256: 681b93b07f21f70b402249b7068bff5a7311aacd3805bedbb2aa19cd0ec549b6
  16/16_55.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_55.amc
    sha256: cc1cb45894189ea0d1f2fa07749baaf793028928b05b7fba25764b5314831c4e
  17/17_03.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/17/17_03.amc
    sha256: e70a13250923d7074eed55372de8fbe3c76af0d73153f021420c3ea048447a93
  17/17_10.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/17/17_10.amc
    sha256: 0968175da227680ea94730c5488e735bda9e828bf7b97a1662967c3de7697651
  49/49_03.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_03.amc
    sha256: 4717d512c506043c1b1b9f20ad1d5f9b61860d1c358440784ff402fa1a8d2966
  49/49_04.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_04.amc
    sha256: ba512cfbb1c5902a8bd5661496ed2e00e00e44b44f17098cd6d6c185b9590948
  49/49_06.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_06.amc
    sha256: d6f38d045293a37182c5855333e5c1816cff5574f42b4c88c26399ac89c2ba78
  49/49_08.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_08.amc
    sha256: fbeacdd13d4e27f95e307d0bdc49792bd4467001a07c731e74c94be556a738eb
  49/49_13.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_13.amc
    sha256: 47ac0454818cf42c9d21738515bd259fa12f89ecdda4b236fcf0f40cf737d373
  49/49_15.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_15.amc
    sha256: a82e5049aa085b8057b813e9b372e01c5ed72262a2197401a2667de2f4416933
  49/49_18.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_18.amc
    sha256: 92270c489224b4b16b8de8d2f167ba0a6025312759d46ad60eef5dff7f0b4e10
  49/49_22.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_22.amc
    sha256: badbda61c367c99d3e29e0f1a73ddb9dd3b942ae2d0653fec0e0ec009910b2bf
  02/02_02.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/02/02_02.amc
    sha256: c0905969083149ff73b52a26d2121c889081a6b19aa743173dd1d575e31ec697
  05/05_07.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_07.amc
    sha256: 9df13cf98271755ffbf54f62447f99c613a891326b40f4dbde4c0bf071753191
  05/05_10.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_10.amc
    sha256: 60b829b576540cb316ab26ed004446d9d8ede30d73083489c3a1ccd87c8c99c7
  05/05_17.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/05/05_17.amc
    sha256: 834292b03535e68d4965297ce277ca7dcd7976eb85274e1329ed5ad42fff6049
  14/14_05.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_05.amc
    sha256: a063c3d1a4c521da58355e618b6a464c570361c8b2f4d618edd2a65c25f61d58
  14/14_28.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/14/14_28.amc
    sha256: 690097dd8559cb82c72b64de0f79af970907a4f9f6594e79ff0b874a7a1018e5
  16/16_09.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_09.amc
    sha256: 2e6e71f8980701d0a5bc93742d25ea911ff41ea7682e1b1ebafb72f0b2d256a8
  16/16_21.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_21.amc
    sha256: 5e98d96fb625cf848a44f0f309b0a607803568c22b0a465b08b7c6f5a07644e2
  16/16_27.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_27.amc
    sha256: b0ee6a3cf81c430c9aa2b83fb2bf5f6141a4ce8c741a2e54fa78ab23d5df67a4
  16/16_39.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_39.amc
    sha256: d86cda68a31199888d18bb86eb36fbe8006593fd97ac684c598fa55504aa7611
  16/16_57.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/16/16_57.amc
    sha256: 7e72c5454023653befe6344d3cc519947a25ee1abcd20850caea878046fa94ac
  127/127_09.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_09.amc
    sha256: 55a25046012c70ef4cbaf8f712d2a09b20f135d8140c06417d5ddfb61b7b1b15
  127/127_19.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_19.amc
    sha256: 6b5aec60642806f1eaa711ccdcea15b98ce32f6d05e3b04016d25caf46a46653
  127/127_27.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/127/127_27.amc
    sha256: 60e7b1ae668d1a6f6de7bb30b8fca7639013bafee42c76764eaa2989c369a734
  49/49_01.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_01.amc
    sha256: ea482f9a4aec1cbc82af36e5d8cbeb4c4ae847d3f276155ee668cfe448346d3a
  49/49_07.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_07.amc
    sha256: b6a9384f5cf7dcbe12d03114e04d51384ea46cfc8f4827078bc2f3804cf37367
  49/49_12.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_12.amc
    sha256: 0f30cf649f62a8831f0ce4ad178e17ee8e6dda57af81a2f7e176e680abb23899
  49/49_20.amc:
    url: https://raw.githubusercontent.com/maxxgx/motion-graphs/45372d896ea84ca1b7f14b69f76d74f60106b8e3/MotionGraphs/resources/mocap/49/49_20.amc
    sha256: 6558836baed3f4d0904c7c36fe85a6bda07dd6f436de74bcc6402559e284f505
