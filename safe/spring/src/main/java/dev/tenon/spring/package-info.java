/** Spring Boot auto-configuration: models as beans, Spring AI's embedding model, health, meters and JSON. */
package dev.tenon.spring;
