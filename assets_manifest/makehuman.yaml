description: MakeHuman's clothes, shoes, hair, eyes and skins (119 MB)
licence: CC0-1.0
credit: The MakeHuman team
tags: [makehuman]
assets:
  - {id: female_casualsuit01, kind: wardrobe, source: clothes/female_casualsuit01/female_casualsuit01.mhclo}
  - {id: female_casualsuit02, kind: wardrobe, source: clothes/female_casualsuit02/female_casualsuit02.mhclo}
  - {id: female_elegantsuit01, kind: wardrobe, source: clothes/female_elegantsuit01/female_elegantsuit01.mhclo}
  - {id: female_sportsuit01, kind: wardrobe, source: clothes/female_sportsuit01/female_sportsuit01.mhclo}
  - {id: male_casualsuit01, kind: wardrobe, source: clothes/male_casualsuit01/male_casualsuit01.mhclo}
  - {id: male_casualsuit02, kind: wardrobe, source: clothes/male_casualsuit02/male_casualsuit02.mhclo}
  - {id: male_casualsuit04, kind: wardrobe, source: clothes/male_casualsuit04/male_casualsuit04.mhclo}
  - {id: male_casualsuit06, kind: wardrobe, source: clothes/male_casualsuit06/male_casualsuit06.mhclo}
  - {id: male_elegantsuit01, kind: wardrobe, source: clothes/male_elegantsuit01/male_elegantsuit01.mhclo}
  - {id: shoes01, kind: wardrobe, source: clothes/shoes01/shoes01.mhclo}
  - {id: shoes02, kind: wardrobe, source: clothes/shoes02/shoes02.mhclo}
  - {id: shoes03, kind: wardrobe, source: clothes/shoes03/shoes03.mhclo}
  - {id: shoes05, kind: wardrobe, source: clothes/shoes05/shoes05.mhclo}
  - {id: afro01, kind: wardrobe, source: hair/afro01/afro01.mhclo}
  - {id: bob02, kind: wardrobe, source: hair/bob02/bob02.mhclo}
  - {id: long01, kind: wardrobe, source: hair/long01/long01.mhclo}
  - {id: ponytail01, kind: wardrobe, source: hair/ponytail01/ponytail01.mhclo}
  - {id: short01, kind: wardrobe, source: hair/short01/short01.mhclo}
  - {id: short02, kind: wardrobe, source: hair/short02/short02.mhclo}
  - {id: short04, kind: wardrobe, source: hair/short04/short04.mhclo}
  - {id: eyebrow001, kind: wardrobe, source: eyebrows/eyebrow001/eyebrow001.mhclo}
  - {id: eyebrow006, kind: wardrobe, source: eyebrows/eyebrow006/eyebrow006.mhclo}
  - {id: eyelashes01, kind: wardrobe, source: eyelashes/eyelashes01/eyelashes01.mhclo}
  - {id: young_african_female, kind: wardrobe, source: skins/young_african_female/young_african_female.mhmat}
  - {id: young_african_male, kind: wardrobe, source: skins/young_african_male/young_african_male.mhmat}
  - {id: young_asian_female, kind: wardrobe, source: skins/young_asian_female/young_asian_female.mhmat}
  - {id: young_asian_male, kind: wardrobe, source: skins/young_asian_male/young_asian_male.mhmat}
  - {id: young_caucasian_female, kind: wardrobe, source: skins/young_caucasian_female/young_caucasian_female.mhmat}
  - {id: young_caucasian_female2, kind: wardrobe, source: skins/young_caucasian_female/young_caucasian_female2.mhmat}
  - {id: young_caucasian_male, kind: wardrobe, source: skins/young_caucasian_male/young_caucasian_male.mhmat}
  - {id: young_caucasian_male2, kind: wardrobe, source: skins/young_caucasian_male/young_caucasian_male2.mhmat}
  - {id: old_african_female, kind: wardrobe, source: skins/old_african_female/old_african_female.mhmat}
  - {id: old_african_male, kind: wardrobe, source: skins/old_african_male/old_african_male.mhmat}
  - {id: old_asian_female, kind: wardrobe, source: skins/old_asian_female/old_asian_female.mhmat}
  - {id: old_asian_male, kind: wardrobe, source: skins/old_asian_male/old_asian_male.mhmat}
  - {id: old_caucasian_female, kind: wardrobe, source: skins/old_caucasian_female/old_caucasian_female.mhmat}
  - {id: old_caucasian_male, kind: wardrobe, source: skins/old_caucasian_male/old_caucasian_male.mhmat}
  - {id: high-poly, kind: wardrobe, source: eyes/high-poly/high-poly.mhclo}
  - {id: low-poly, kind: wardrobe, source: eyes/low-poly/low-poly.mhclo}
files:
  clothes/female_casualsuit01/female_casualsuit01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit01/female_casualsuit01.mhclo
    sha256: 8a17e4edceeb22ef30ce102ed05fb3463ca0eeb61addc7811f4867fde5963fa4
  clothes/female_casualsuit01/female_casualsuit01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit01/female_casualsuit01.mhmat
    sha256: 7bef35aade88daf9f4597f3b3c9a45be51cc51caf44012d12ac4e005c8087689
  clothes/female_casualsuit01/female_casualsuit01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit01/female_casualsuit01.obj
    sha256: b6cfaf08b291fe10ea312d37e98d5e328eced5828bdb6f96ecac6bf4ababe652
  clothes/female_casualsuit01/female_casualsuit01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit01/female_casualsuit01_diffuse.png
    sha256: 414d46afa55fba09ad0913484d57df2ba6b597dc8193595a13a12436137dc21b
  clothes/female_casualsuit02/female_casualsuit02.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit02/female_casualsuit02.mhclo
    sha256: dbbce782dcb95f2dc9d9b70fe66629c9a177fe0a8d14fd546961ed01eeb556c8
  clothes/female_casualsuit02/female_casualsuit02.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit02/female_casualsuit02.mhmat
    sha256: d44cdca8e96ce4f78b79b5a92e15d6c607820ea5c5e8c30fe0104188635cfc9a
  clothes/female_casualsuit02/female_casualsuit02.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit02/female_casualsuit02.obj
    sha256: 569ce1a79f61c1a213fd813d14da656863e6832badaa41225543fcba93bbe1ce
  clothes/female_casualsuit02/female_casualsuit02_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_casualsuit02/female_casualsuit02_diffuse.png
    sha256: 23bd3c8e4df3993fe3bdb849daba7a4dd0476f3a28fd8402cd28abbb26666f49
  clothes/female_elegantsuit01/female_elegantsuit01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_elegantsuit01/female_elegantsuit01.mhclo
    sha256: 8ed657dbc49466e6a485993cfdcfd7b6ac30a0f44408dfd38de7a649477d8928
  clothes/female_elegantsuit01/female_elegantsuit01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_elegantsuit01/female_elegantsuit01.mhmat
    sha256: a0b1708efbff3c4ad96f8e7d8cc27fb1652719549455ce94b89bcf6294cfbed0
  clothes/female_elegantsuit01/female_elegantsuit01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_elegantsuit01/female_elegantsuit01.obj
    sha256: 3b46cef6d63968954dc00c39ede649d76c05e5d36fe9f9c677349c88fd424de9
  clothes/female_elegantsuit01/female_elegantsuit01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_elegantsuit01/female_elegantsuit01_diffuse.png
    sha256: ebe6f2afcbaadbe56d5cee6e00bab45e97ce482f0be0e34491d16ca5f98b38ac
  clothes/female_sportsuit01/female_sportsuit01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_sportsuit01/female_sportsuit01.mhclo
    sha256: 6df057d3116db93afbbbb6d692f92cce84aa16db699f47dd14e825d07c6fd42f
  clothes/female_sportsuit01/female_sportsuit01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_sportsuit01/female_sportsuit01.mhmat
    sha256: 1153d5ad8a074f0f02c7102375d6d3ae0b82302b6f3909b5b64609a2d5cfdd6b
  clothes/female_sportsuit01/female_sportsuit01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_sportsuit01/female_sportsuit01.obj
    sha256: fd529bb8dd6a994c1e9a3fb2fd8b236f52c0cc7cebb1f6fd9328953d9df6d6ff
  clothes/female_sportsuit01/female_sportsuit01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/female_sportsuit01/female_sportsuit01_diffuse.png
    sha256: 00910e3e85b3dcf48d1aa827b4c075cdc77689989423ff4f75bc67f2e86cc588
  clothes/male_casualsuit01/male_casualsuit01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit01/male_casualsuit01.mhclo
    sha256: 78503ed7f56c149843d85e06e1164bc6871ce7319b2ef689237046352cc90de4
  clothes/male_casualsuit01/male_casualsuit01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit01/male_casualsuit01.mhmat
    sha256: 043b25cefd398261b893d3dae58c81fc3e9633a25a01eafe66963591f5ad6eb6
  clothes/male_casualsuit01/male_casualsuit01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit01/male_casualsuit01.obj
    sha256: 001921d237e408c35103720d046aa37f9c5512db1a179a5ede6a065cd504ba89
  clothes/male_casualsuit01/male_casualsuit01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit01/male_casualsuit01_diffuse.png
    sha256: 3fd0bba5dcbdea0ac427f644a6c7c298938f7369b8f96626621ce1e88989394e
  clothes/male_casualsuit02/male_casualsuit02.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit02/male_casualsuit02.mhclo
    sha256: f9e6821704a1508a02d5e416b2360785b705cfe5a130c359021a4b4570dcc43a
  clothes/male_casualsuit02/male_casualsuit02.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit02/male_casualsuit02.mhmat
    sha256: 20ab695fd8f6986e243427e03f8f9ec5a1c394ce8736eb6359f135a129ffb36a
  clothes/male_casualsuit02/male_casualsuit02.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit02/male_casualsuit02.obj
    sha256: e07cbd1a43d21bd700e6598f01f74341a9dd66eac4e035c8be8de2650eac380f
  clothes/male_casualsuit02/male_casualsuit02_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit02/male_casualsuit02_diffuse.png
    sha256: 8e1e63c471a8eb6ea8be48f2d540c15c81d2e7744ff80c8fdac86a6e6fde3179
  clothes/male_casualsuit04/male_casualsuit04.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit04/male_casualsuit04.mhclo
    sha256: 8c1a2d3272cd51ba03f0840d593eddc6325d3d2c4c8529f8203d2c2cad3d0cef
  clothes/male_casualsuit04/male_casualsuit04.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit04/male_casualsuit04.mhmat
    sha256: 0408dea995c10e078ab79a3b68fa3092bdf18d3241b74fa35d48fe5397b42430
  clothes/male_casualsuit04/male_casualsuit04.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit04/male_casualsuit04.obj
    sha256: 9a56b7b1cb27589233dc048e8ccf1fd93d03f3a5c01a668f0e8a189ebdea7a34
  clothes/male_casualsuit04/male_casualsuit04_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit04/male_casualsuit04_diffuse.png
    sha256: eb33337f43b006159773ab2fdff1293f51f72c3d0d24c132c2272b4deff9bcbe
  clothes/male_casualsuit06/male_casualsuit06.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit06/male_casualsuit06.mhclo
    sha256: 9cebda22a0fa57fc556a1a77723f59b176724dc7e987c01214283677444ddcc5
  clothes/male_casualsuit06/male_casualsuit06.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit06/male_casualsuit06.mhmat
    sha256: 2210d331d0e319147280363e281a4e98d24b71e678dac243d1250f5d27e9169f
  clothes/male_casualsuit06/male_casualsuit06.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit06/male_casualsuit06.obj
    sha256: 9a86386435d7557a520320b8db4cd0ffe4755040044d1925c2b5730b864a603e
  clothes/male_casualsuit06/male_casualsuit06_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_casualsuit06/male_casualsuit06_diffuse.png
    sha256: e9a581e0d4eb64c7a031886f2faf109a4703a3046a5fcc97ea9ce9112e99a344
  clothes/male_elegantsuit01/male_elegantsuit01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_elegantsuit01/male_elegantsuit01.mhclo
    sha256: 6e725b0adac1a07173a14e15207d0b0125d5510455ef6dee756b5fa1c51cccef
  clothes/male_elegantsuit01/male_elegantsuit01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_elegantsuit01/male_elegantsuit01.mhmat
    sha256: 787bc0744174301c9ac0e33da4669bf37df9ac572ce950989f1bc6e71e938adf
  clothes/male_elegantsuit01/male_elegantsuit01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_elegantsuit01/male_elegantsuit01.obj
    sha256: 3f6dfc8c10de6160b1e23aad6b4b201b7651914bf3ea5bc8a8aba03e0c0298ea
  clothes/male_elegantsuit01/male_elegantsuit01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/male_elegantsuit01/male_elegantsuit01_diffuse.png
    sha256: eba3c9b662a35f145f28c8932fe96c01db258080daf1a1c09807def5497e3420
  clothes/shoes01/shoes01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes01/shoes01.mhclo
    sha256: 7994e38f7cdcee0bd5f55101660badcce0162fcdfc7f432218dd1eb301626252
  clothes/shoes01/shoes01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes01/shoes01.mhmat
    sha256: db1711e2dfea4dd8c24459643603a190d9a9da603fd26da5542002a73d740be8
  clothes/shoes01/shoes01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes01/shoes01.obj
    sha256: eac355a842a8eb8ae2f09fac8dd18a877a24ef2521ed2d6bf38559b42ce4b49a
  clothes/shoes01/shoes01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes01/shoes01_diffuse.png
    sha256: 50c9a406a7f1cb6aa7b42912348e78f09d0252aa3963c8229cf18dfe8353cdbf
  clothes/shoes02/shoes02.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes02/shoes02.mhclo
    sha256: 0d447fd6b7415d6b2603e91697336ee51ac2f00ef85878d6667e9acfb45a20fe
  clothes/shoes02/shoes02.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes02/shoes02.mhmat
    sha256: 7f2cb19506784fbe22ba3f766f94bb13d1eee1712dd29ed10b926c5905bab924
  clothes/shoes02/shoes02.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes02/shoes02.obj
    sha256: 5726aabac42ff489998d0a769545dea013961bbb71b9c6024d75170181a98818
  clothes/shoes02/shoes02_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes02/shoes02_diffuse.png
    sha256: efef94ea34b0e0c2283095cb47a9e0389b55449c61a4f4972d0ad4d2bf06b4f0
  clothes/shoes03/shoes03.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes03/shoes03.mhclo
    sha256: 5a388e18e6759db99bcc8c7d062a2b3bed02eecd32705731ba90063a6e35265b
  clothes/shoes03/shoes03.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes03/shoes03.mhmat
    sha256: 0104a8ecf68aa81bca878c12f909aca45a59e265f8b49cf4e4d5e2667773776e
  clothes/shoes03/shoes03.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes03/shoes03.obj
    sha256: b03f46c0b5cdc38e4472e4747ba267f101e1e8ae88656180b1334986646108b2
  clothes/shoes03/shoes03_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes03/shoes03_diffuse.png
    sha256: fe8216fbd0c34ecd3ac0e1a01970a4ccf844417be5fd1d72c527c9209256db93
  clothes/shoes05/shoes05.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes05/shoes05.mhclo
    sha256: 75fc467264b085d7a05ce0c9b5628bb364b246392c59524c556fa09f92b6cb16
  clothes/shoes05/shoes05.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes05/shoes05.mhmat
    sha256: e59a9cc4d4c9a56cf9025beb26ca549986c97065cdb675d4f59bd9c5a27dbe8d
  clothes/shoes05/shoes05.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes05/shoes05.obj
    sha256: 5726aabac42ff489998d0a769545dea013961bbb71b9c6024d75170181a98818
  clothes/shoes05/shoes05_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/clothes/shoes05/shoes05_diffuse.png
    sha256: 7fe5ea2600f6578cdf017da3392ae13aedabea8e8cc1dd6302a8f57e8fb7e5af
  hair/afro01/afro01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/afro01/afro01.mhclo
    sha256: 9977bd4507e2dd1408504b7a39a6f585ffa2d3ba3aa40ad4bdc2844884bbebb5
  hair/afro01/afro01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/afro01/afro01.mhmat
    sha256: 6da1c6778df2450b135009274ed0145dc2dffbc5d8e287fc1d4c69ba539b483c
  hair/afro01/afro01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/afro01/afro01.obj
    sha256: 8344fffef15120a05a89219f31184ca2958537223fa885c885137ad1e97edcb8
  hair/afro01/afro_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/afro01/afro_diffuse.png
    sha256: dc0db7dd8a13802f02303ca7e49844b219e09db134471b7061538a8af8f7c7fb
  hair/bob02/bob02.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/bob02/bob02.mhclo
    sha256: a48dcf87c6a618f9c6e90fcb00eed07cd59ab024d8d994606fa1b070da515b96
  hair/bob02/bob02.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/bob02/bob02.mhmat
    sha256: 32c1712308159f4f5b3775a633352070245bf1ea8b6f837ab4f4ba82b5e9fccd
  hair/bob02/bob02.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/bob02/bob02.obj
    sha256: 30d44038836d786364eb4134a9259cf93ca0c707f883861b0135ebfb149caa08
  hair/bob02/bob02_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/bob02/bob02_diffuse.png
    sha256: 38c88e6f71631356591f09b1f17a1bb5a99c3bb095b1a29003f1dc3d3e839b0d
  hair/long01/long01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/long01/long01.mhclo
    sha256: 94ecbebfd834da2cbee2ce90b730972590eb22a252ecd9592038ea736e063646
  hair/long01/long01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/long01/long01.mhmat
    sha256: 74ec88267e679d316f8037a074511ffc887b27e198ea381d0ae4a3f180f96760
  hair/long01/long01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/long01/long01.obj
    sha256: 7f1d6dadbdf9e96435251955d6657e77ea5433c9bc7c85a5c5f5e4eae0cb9a8c
  hair/long01/long01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/long01/long01_diffuse.png
    sha256: e8dc25d90f8f62467e8630420e1240a400d070054fb7c3f1d3f7bf3e457d6c2c
  hair/ponytail01/ponytail01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/ponytail01/ponytail01.mhclo
    sha256: 97fc50b12bcb3b1c7b33edddd8d427a2604ffb06fe79b31132bf47f82d7afbac
  hair/ponytail01/ponytail01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/ponytail01/ponytail01.mhmat
    sha256: b145f5a7c9606859ad523f5113482a1cf989cf0e26dccc2ea95c377cb1c2557f
  hair/ponytail01/ponytail01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/ponytail01/ponytail01.obj
    sha256: d9f5fe96fbedbc8006220d87aad0e4a33d15286eb6b21f5929661cdc490ebf5a
  hair/ponytail01/ponytail01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/ponytail01/ponytail01_diffuse.png
    sha256: dcb364300cac06ce8bef91b2f7c0970baf310898bbdd06b0c6b884ee9306eb97
  hair/short01/short01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short01/short01.mhclo
    sha256: ae1ffaa98da5753b803b3a173bede4895d2215e6bb94763f3765a71f0e984f35
  hair/short01/short01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short01/short01.mhmat
    sha256: 01e2e12ce3f3d3c859225456660acadcdd27d4f4b4d888bcbd6f11998cadd975
  hair/short01/short01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short01/short01.obj
    sha256: d998d8416f9b5d5591f1d756f4d292288d000a6951bc0f4d2e8e72727bbc44fa
  hair/short01/short01_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short01/short01_diffuse.png
    sha256: f34a0957184e3d1e911ed59245f874f8d4843f61ee44ff49f43edb4be0196949
  hair/short02/short02.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short02/short02.mhclo
    sha256: 625736cdb73e6d094df6e5a2df18f371781f1d2cd37b0ae15795c5d7051c3ec2
  hair/short02/short02.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short02/short02.mhmat
    sha256: 2ed04c8aad9c1a35d858ca72091525d32b1da3b61b5a031634dd528fd8530f6d
  hair/short02/short02.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short02/short02.obj
    sha256: 48f979114adfa712165a69cc55c45a70831af1fb3cba8e2a89120f0c87407b64
  hair/short02/short02_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short02/short02_diffuse.png
    sha256: 47fe33831a3929567c733356dd66243116e05df2ace1f884ddca0080b728229f
  hair/short04/short04.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short04/short04.mhclo
    sha256: d60640aa4c4ffce1aa269647ba436b6ee0bb21bb948f927b84e27a48d2107157
  hair/short04/short04.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short04/short04.mhmat
    sha256: 7a3ac74db8478aa0afdb8a596c6fe3997d1a8a09d12211d70e8f1e9f0b7e0e97
  hair/short04/short04.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short04/short04.obj
    sha256: 676964a133ee35ffcea1195382bf75542da7a298931e4001bc7b0d7b707225de
  hair/short04/short04_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/hair/short04/short04_diffuse.png
    sha256: 0bef7fc0e403db5a40fabb2111ebfa6f7e8158e204c6e56b8da98e9ef527846e
  eyebrows/eyebrow001/eyebrow001.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow001/eyebrow001.mhclo
    sha256: 54c8892c2ba577f4152d779ce1f20f7cd323beb8cbd9cb701796165c221b4f5b
  eyebrows/eyebrow001/eyebrow001.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow001/eyebrow001.mhmat
    sha256: 976e5f4f1d3922d7a11c6e2db233f8b4584b068d00619d5749687e81c92d61fc
  eyebrows/eyebrow001/eyebrow001.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow001/eyebrow001.obj
    sha256: 88b13146395133f3901715e11706cdfd293e5d6087ad7c5e01efe1485a26b513
  eyebrows/eyebrow001/eyebrow001.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow001/eyebrow001.png
    sha256: 9940f7d0b1b223709a19b05156ba6f6e9e4dbdbced02d7574f4d51d72c58967b
  eyebrows/eyebrow006/eyebrow006.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow006/eyebrow006.mhclo
    sha256: 3f14073a558605d78deb25b195c6db8c4ef1310ec5f3f230094b01f8cabd01ad
  eyebrows/eyebrow006/eyebrow006.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow006/eyebrow006.mhmat
    sha256: 0df50e6595ffdfcd485ba1f3d00f26b341dddb2c8e0df2c31fb72dd141b0df40
  eyebrows/eyebrow006/eyebrow006.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow006/eyebrow006.obj
    sha256: 7e3963bde6bc23a629eb78a9f83d050e247a5b1d370885afa0a92dede192cdb1
  eyebrows/eyebrow006/eyebrow006.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyebrows/eyebrow006/eyebrow006.png
    sha256: 1f6d34d722ef18e73494e62f2c7f1a933ff58ce75d01fd34de21d178d5afe4d8
  eyelashes/eyelashes01/eyelashes01.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyelashes/eyelashes01/eyelashes01.mhclo
    sha256: 5a86b29c15649273d723084954b7fa7bf199112571d4f58539b46734d397ee6b
  eyelashes/eyelashes01/eyelashes01.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyelashes/eyelashes01/eyelashes01.mhmat
    sha256: 8029c99d94f3d87a1e81825fad6b90eec773ae6955a5b2592222ef237377e190
  eyelashes/eyelashes01/eyelashes01.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyelashes/eyelashes01/eyelashes01.obj
    sha256: f78f5b93fea1946fcae103d32c4f082dd9612a1ec2e7e2f90b03ebe59b0baf20
  eyelashes/eyelashes01/eyelashes01.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/eyelashes/eyelashes01/eyelashes01.png
    sha256: 4b69c0fff2648874460e9caf80c31413c444218a5c50afebc425aeaa65484a35
  skins/young_african_female/young_african_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_african_female/young_african_female.mhmat
    sha256: 17a8d67a62bba13b6e05ef64c2ce7e4561349dac79492b46f8416bb81d42898e
  skins/young_african_male/young_african_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_african_male/young_african_male.mhmat
    sha256: 910cf315e55813791bc178a94b5e63ef569f6411b0b765fc1cae6a76d02fd52b
  skins/young_asian_female/young_asian_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_asian_female/young_asian_female.mhmat
    sha256: a909cd3afdf176da424ec3aea65b4c749b58090044b3bfbfc821e4d58510eb15
  skins/young_asian_male/young_asian_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_asian_male/young_asian_male.mhmat
    sha256: e3f90bbf8fd802abf1abe57e9f1cce09ceea88d2f7444935faa946add535e73c
  skins/young_caucasian_female/young_caucasian_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_caucasian_female/young_caucasian_female.mhmat
    sha256: 7b05bfffe4de04de0e1dedc4cded02df7a45bbaa7f2055b5afbf580e713c78d0
  skins/young_caucasian_female/young_caucasian_female2.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_caucasian_female/young_caucasian_female2.mhmat
    sha256: 6b2e619e33f69627554e921c0b18f2012aeca3b270cd60790ece8982560a7362
  skins/young_caucasian_male/young_caucasian_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_caucasian_male/young_caucasian_male.mhmat
    sha256: 6b3ebf4f10b7503db15556c4bde1857e7c4cd201d5679b75c0db82f660cde9d6
  skins/young_caucasian_male/young_caucasian_male2.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/young_caucasian_male/young_caucasian_male2.mhmat
    sha256: cb55980c5634735c91abb49b1cc0c5368cf910f065a019c10ec447568955824b
  skins/old_african_female/old_african_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_african_female/old_african_female.mhmat
    sha256: 1d830537d5d4582aa7e39f2ee2abef0c28a240fc7ce939a68df502d1d9a3ead4
  skins/old_african_male/old_african_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_african_male/old_african_male.mhmat
    sha256: 067239ab19765bfe88fef05f8be452ccb25594b5d6b3f0b570e0695b853d3f62
  skins/old_asian_female/old_asian_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_asian_female/old_asian_female.mhmat
    sha256: 278631c0eb3aabc58e724cc06e62436ad2f2f0696b57db7197b6095ea62920a1
  skins/old_asian_male/old_asian_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_asian_male/old_asian_male.mhmat
    sha256: eaa7641a32961f99518ee5c56c36ec79ea8c9ea6837116da69822c83ebc373cc
  skins/old_caucasian_female/old_caucasian_female.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_caucasian_female/old_caucasian_female.mhmat
    sha256: f4eb5a5d2ee5a7dda0fcbaf7b00ba884c088e86bfbfeaba9a280a9d0cf392589
  skins/old_caucasian_male/old_caucasian_male.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/old_caucasian_male/old_caucasian_male.mhmat
    sha256: c75a8d796c0e164fc3f775cd39a8437e458bde9493531ad001975f913b25c19e
  skins/textures/old_darkskinned_female_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_darkskinned_female_diffuse.png
    sha256: 816103ffe714803ca577e39eeceaadb9e9c67595dc12ee6df0b602d9cf59d158
  skins/textures/old_darkskinned_male_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_darkskinned_male_diffuse.png
    sha256: 4bcc74baf88f28a0ac4887f22d3cf395bbcb60810121697dafbf0bf3293d0e72
  skins/textures/old_lightskinned_female_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_lightskinned_female_diffuse.png
    sha256: 00c45246c145562b917371e92de44a1fe394bc5f4bd91418addf24b6adff5e9d
  skins/textures/old_lightskinned_female_diffuse2.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_lightskinned_female_diffuse2.png
    sha256: e0c6317c2354ee54c16ad5f871293121e4eee697d16423536bb1db3641d56bc9
  skins/textures/old_lightskinned_male_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_lightskinned_male_diffuse.png
    sha256: dfb2310ed3e0ad024ea7a3ad321215e2e9e2994cca64043d9f3d07c6543ec847
  skins/textures/old_lightskinned_male_diffuse2.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/old_lightskinned_male_diffuse2.png
    sha256: 8b3232676c5b271b4f44ead68845155d93f15de641b6819561781e16701a6c59
  skins/textures/young_darkskinned_female_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_darkskinned_female_diffuse.png
    sha256: 96aa4a96b247fc90d371587bb88e6ae3bfc77e83f5126f17e6bbb713aa200470
  skins/textures/young_darkskinned_male_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_darkskinned_male_diffuse.png
    sha256: e3f0dbb634e4c68561338f0087f7a122444e84ec56df102212f1222aa12e4d50
  skins/textures/young_lightskinned_female_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_female_diffuse.png
    sha256: b2a6ac8cd4f9febdb447368e29c76cd68410bb66e46d9dcfa2d5f75126eea8fc
  skins/textures/young_lightskinned_female_diffuse2.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_female_diffuse2.png
    sha256: 8d1fb3ceedf142fad32a3504eca1feb4539aecca6de66acde1514b9a61fc7ba0
  skins/textures/young_lightskinned_female_diffuse3.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_female_diffuse3.png
    sha256: 1d82f782b7d2da732229633bd2d14754d873fff53cdb1d088977bcf67ae19dde
  skins/textures/young_lightskinned_male_diffuse.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_male_diffuse.png
    sha256: 862a26e335e958b70534cb5f0d7c47ef30ab148a56c42b3e9da969cf76f12963
  skins/textures/young_lightskinned_male_diffuse2.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_male_diffuse2.png
    sha256: 03efe1f6b0ae52429649dcefc9dcaef6058032f874a251169cc3e2ed473c3874
  skins/textures/young_lightskinned_male_diffuse3.png:
    url: https://media.githubusercontent.com/media/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/base/skins/textures/young_lightskinned_male_diffuse3.png
    sha256: f50016a5507fc687dc8df06599c8ea48de950cd185de33a71cafc1319ddab4d5
  eyes/high-poly/high-poly.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/high-poly/high-poly.mhclo
    sha256: b183cfe37120ab726f9b3f2ea6cd3a64c44ce7b4bd91a77c841cf70c04f83a0d
  eyes/high-poly/high-poly.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/high-poly/high-poly.obj
    sha256: da2493215b708a344c33dc72f2a9a5b8fa985dcc5a70ad3b208995cf871da8e1
  eyes/low-poly/low-poly.mhclo:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/low-poly/low-poly.mhclo
    sha256: 68582e28e9176cba7cfcf35208f671b6201b8d1bc95c32decff61a3160ec34d8
  eyes/low-poly/low-poly.obj:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/low-poly/low-poly.obj
    sha256: 783fe1e6331162c876520b4c2bed7a8ca06354ca15497e8ebd68bb1b59f4d3de
  eyes/materials/brown.mhmat:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/materials/brown.mhmat
    sha256: 4abad93ce50541c08127721e77bce035640c9f16bed16cd0f5524b1cd5908465
  eyes/materials/brown_eye.png:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman/a8bc2d54ff0ac92e78ff71431b1023eda42bf482/makehuman/data/eyes/materials/brown_eye.png
    sha256: 4659691c7295ad6206c78b003e5fd0e5f91dcd53032fa914a229bb48cabe424b
  LICENSE.txt:
    url: https://raw.githubusercontent.com/makehumancommunity/makehuman-assets/8cf9645b975a98eea056b140df11a1d278da0d10/LICENSE.txt
    sha256: a2010f343487d3f7618affe54f789f5487602331c0a8d03f49e9a7c547cf0499
