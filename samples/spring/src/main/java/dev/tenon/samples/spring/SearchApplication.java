package dev.tenon.samples.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the service. {@code application.yml} names the model. */
@SpringBootApplication(proxyBeanMethods = false)
public final class SearchApplication {
    private SearchApplication() {}

    /** Serves until the process is stopped. */
    public static void main(String[] arguments) {
        SpringApplication.run(SearchApplication.class, arguments);
    }
}
