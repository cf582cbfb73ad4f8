package dev.corral.spring.internal.boot;

import dev.corral.spring.internal.policy.BadSettingException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Has Boot print a bad setting's message alone, without the beans that failed because of it. */
final class BadSettingAnalyzer extends AbstractFailureAnalyzer<BadSettingException> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, BadSettingException cause) {
    return new FailureAnalysis(cause.getMessage(), null, cause);
  }
}
