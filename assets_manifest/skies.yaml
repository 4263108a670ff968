description: Photographed skies (6 MB)
licence: CC0-1.0
credit: Poly Haven
tags: [skies]
assets:
  - {id: kiara_1_dawn, kind: sky, source: kiara_1_dawn_1k.hdr}
  - {id: potsdamer_platz, kind: sky, source: potsdamer_platz_1k.hdr}
  - {id: rooitou_park, kind: sky, source: rooitou_park_1k.hdr}
  - {id: venice_sunset, kind: sky, source: venice_sunset_1k.hdr}
files:
  kiara_1_dawn_1k.hdr:
    url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/kiara_1_dawn_1k.hdr
    sha256: ee70fb8c8fb3e34566802191d83b299e179ecc392b97639e6c750f66e161c8e2
  potsdamer_platz_1k.hdr:
    url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/potsdamer_platz_1k.hdr
    sha256: 7afe4c2f9700ee78c7477c53fa355463d7dda1fdede401432d6b5f9ff0a95696
  rooitou_park_1k.hdr:
    url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/rooitou_park_1k.hdr
    sha256: af15cb5ca49de469e2ee74fcb6622cb32b36e3f9ee95504fc762d9c3d62c5163
  venice_sunset_1k.hdr:
    url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/venice_sunset_1k.hdr
    sha256: 0e72ed46b5316cb5fb67fc81ff85b024a09146fd89ef3811a8d2299647ada118
