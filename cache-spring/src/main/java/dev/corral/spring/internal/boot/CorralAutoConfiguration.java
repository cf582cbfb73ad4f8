package dev.corral.spring.internal.boot;

import dev.corral.spring.internal.config.CorralConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Comes before Boot's own cache configuration, which then finds a manager and backs off. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration",
      "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration"
    })
@Import(CorralConfiguration.class)
public class CorralAutoConfiguration {}
