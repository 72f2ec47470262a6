plugins { application }

repositories {
    mavenLocal()
    mavenCentral()
}

dependencies {
    implementation(platform("dev.tenon:tenon-bom:0.1.0-SNAPSHOT"))
    implementation("dev.tenon:tenon-tensorflow")
    implementation("dev.tenon:tenon-torch")
}

application {
    mainClass = "consumer.Main"
    applicationDefaultJvmArgs = listOf("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow")
}
