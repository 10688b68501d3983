package dev.semel.spring.internal.boot;

import dev.semel.http.HttpRules;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Reads the {@code semel.http} properties that the filter and annotated methods share. */
final class HttpSettings {
    private HttpSettings() {}

    static HttpRules rules(SemelProperties.Http http) {
        HttpRules.Builder rules = HttpRules.builder()
                .keyHeader(http.keyHeader())
                .requireKey(http.requireKey())
                .maxRequestBytes(bytes(http.maxRequestSize()))
                .maxResponseBytes(bytes(http.maxResponseSize()));
        names(http.credentialHeaders()).ifPresent(rules::credentialHeaders);
        names(http.credentialCookies()).ifPresent(rules::credentialCookies);
        Optional.ofNullable(http.declinedStatuses()).map(HttpSettings::ints).ifPresent(rules::declinedStatuses);
        Optional.ofNullable(http.doubtfulStatuses()).map(HttpSettings::ints).ifPresent(rules::doubtfulStatuses);
        return rules.build();
    }

    /** Treats an empty list as not set. An unset variable gives one, and it must not mean "compare no headers". */
    private static Optional<String[]> names(@Nullable List<String> names) {
        return Optional.ofNullable(names).filter(list -> !list.isEmpty()).map(list -> list.toArray(String[]::new));
    }

    static int bytes(DataSize size) {
        return (int) Math.max(-1, Math.min(size.toBytes(), Integer.MAX_VALUE));
    }

    private static int[] ints(List<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).toArray();
    }
}
