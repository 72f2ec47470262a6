resolvers += Resolver.mavenLocal
libraryDependencies ++= Seq("tenon-tensorflow", "tenon-torch").map("dev.tenon" % _ % "0.1.0-SNAPSHOT")
autoScalaLibrary := false
run / fork := true
run / javaOptions ++= Seq("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow")
