package dev.tenon.spring;

import dev.tenon.jackson.TenonModule;
import dev.tenon.micrometer.TenonMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import tools.jackson.databind.JacksonModule;

/** Creates the models of {@link TenonProperties}, and the integrations whose libraries are on the class path. */
@AutoConfiguration
@EnableConfigurationProperties(TenonProperties.class)
@Import(ModelRegistrar.class)
public final class TenonAutoConfiguration {
    @Bean
    ConfiguredModels tenonConfiguredModels(TenonProperties properties) {
        return new ConfiguredModels(properties);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(JacksonModule.class)
    static final class JacksonConfiguration {
        @Bean
        @ConditionalOnMissingBean
        TenonModule tenonJacksonModule() {
            return new TenonModule();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class MetricsConfiguration {
        @Bean
        @ConditionalOnMissingBean
        TenonMetrics tenonMetrics() {
            return new TenonMetrics();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static final class HealthConfiguration {
        @Bean
        @ConditionalOnEnabledHealthIndicator("tenon")
        @ConditionalOnMissingBean(name = "tenonHealthIndicator")
        HealthIndicator tenonHealthIndicator(ConfiguredModels models) {
            return new TenonHealthIndicator(models);
        }
    }
}
