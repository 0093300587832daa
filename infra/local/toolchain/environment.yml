channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=24.13.0
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
  - vault=2.0.1
  - valkey-server=9.1.0
  - postgresql=17.2
  - mysql-server=8.4.2
  - mysql-client=8.4.2
  - moto=5.1.22
  - flask=3.1.3
  - flask-cors=6.0.2
  - openssl=3.6
  - kubernetes-helm=4.2.0
