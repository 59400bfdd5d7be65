# Java. Keycloak is in pom.xml.
name: bergy-oidc
channels:
  - conda-forge
dependencies:
  - openjdk=17
  - maven=3.9
