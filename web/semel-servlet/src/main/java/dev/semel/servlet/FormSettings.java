package dev.semel.servlet;

import dev.semel.servlet.internal.form.DefaultNoticePage;
import dev.semel.servlet.internal.form.FormOptions;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What all of an application's forms share. Immutable: each method returns a changed copy, or throws {@link
 * IllegalArgumentException} for a value that cannot work.
 */
public final class FormSettings {
    private static final int MIN_SECRET_LENGTH = 32;
    private static final int MAX_SECRETS = 8;

    private List<String> secrets = List.of();
    private Duration lifetime = Duration.ofHours(12);
    private Set<String> ignoredFields = Set.of("_csrf");
    private boolean keepsInHistory = true;
    private FormNotice.Renderer renderer = DefaultNoticePage::render;
    private InstantSource clock = InstantSource.system();

    private FormSettings() {}

    /** Every setting at its default. */
    public static FormSettings defaults() {
        return new FormSettings();
    }

    /**
     * The secrets of the tokens: up to 8, each of at least 32 random characters. The first signs, and all are accepted.
     * By default there is one, which the first node makes and keeps in the store.
     */
    public FormSettings secrets(List<String> secrets) {
        if (secrets.size() > MAX_SECRETS
                || secrets.stream().anyMatch(it -> it.strip().length() < MIN_SECRET_LENGTH)) {
            throw new IllegalArgumentException("Forms take up to " + MAX_SECRETS + " secrets of at least "
                    + MIN_SECRET_LENGTH + " characters each. Make one with: openssl rand -base64 32");
        }
        return with(copy -> copy.secrets = secrets.stream().map(String::strip).toList());
    }

    /** How long after it was shown a form can be submitted: 12 hours by default, and from 1 second to 365 days. */
    public FormSettings lifetime(Duration lifetime) {
        if (lifetime.compareTo(Duration.ofSeconds(1)) < 0 || lifetime.compareTo(Duration.ofDays(365)) > 0) {
            throw new IllegalArgumentException("A form token lasts from 1 second to 365 days, not " + lifetime);
        }
        return with(copy -> copy.lifetime = lifetime);
    }

    /** The fields that may differ between two submissions of the same form. The default is {@code _csrf}. */
    public FormSettings ignoredFields(Set<String> names) {
        return with(copy -> copy.ignoredFields = Set.copyOf(names));
    }

    /**
     * Whether a page with a token gets {@code Cache-Control: private, no-cache}, unless it has that header already. It
     * does by default. Back finds a page's used tokens either way, but only with a cached page does a bookmark of it
     * give new ones before they expire.
     */
    public FormSettings keepInHistory(boolean keeps) {
        return with(copy -> copy.keepsInHistory = keeps);
    }

    /** Shows the notices in the application's own design or language. The default is a plain page in English. */
    public FormSettings notices(FormNotice.Renderer renderer) {
        return with(copy -> copy.renderer = Objects.requireNonNull(renderer, "renderer"));
    }

    /** The clock by which tokens expire, for tests. */
    public FormSettings clock(InstantSource clock) {
        return with(copy -> copy.clock = Objects.requireNonNull(clock, "clock"));
    }

    FormOptions options() {
        return new FormOptions(
                secrets, lifetime, ignoredFields, keepsInHistory, clock, (kind, location, request, response) -> {
                    FormNotice notice = new FormNotice(kind, location);
                    response.setStatus(notice.status());
                    response.setHeader("Cache-Control", "no-store");
                    renderer.render(notice, request, response);
                });
    }

    private FormSettings with(Consumer<FormSettings> change) {
        FormSettings copy = new FormSettings();
        copy.secrets = secrets;
        copy.lifetime = lifetime;
        copy.ignoredFields = ignoredFields;
        copy.keepsInHistory = keepsInHistory;
        copy.renderer = renderer;
        copy.clock = clock;
        change.accept(copy);
        return copy;
    }
}
