package dev.tenon.spring;

import java.util.Map;
import org.jetbrains.annotations.NotNull;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code tenon}. An unknown one fails the start. Immutable.
 *
 * @param models Models to load at startup, by the name of their bean.
 */
@ConfigurationProperties(prefix = TenonProperties.PREFIX, ignoreUnknownFields = false)
public record TenonProperties(@DefaultValue @NotNull Map<@NotNull String, @NotNull ModelProperties> models) {
    static final String PREFIX = "tenon";

    /** The full name of one of a model's properties. */
    static String formatName(String modelName, String property) {
        return PREFIX + ".models." + modelName + "." + property;
    }
}
