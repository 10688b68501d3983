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
 * The settings that all of an application's forms share. Immutable: each method returns a changed copy, or throws
 * {@link IllegalArgumentException} for an invalid value.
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

    /** Returns the default settings. */
    public static FormSettings defaults() {
        return new FormSettings();
    }

    /**
     * Sets the secrets that sign tokens: up to 8, each of at least 32 random characters. The first signs, and all are
     * accepted. By default there is one, which the first node generates and keeps in the store.
     */
    public FormSettings secrets(List<String> secrets) {
        if (secrets.size() > MAX_SECRETS
                || secrets.stream().anyMatch(it -> it.strip().length() < MIN_SECRET_LENGTH)) {
            throw new IllegalArgumentException("Forms take up to " + MAX_SECRETS + " secrets of at least "
                    + MIN_SECRET_LENGTH + " characters each. Make one with: openssl rand -base64 32");
        }
        return with(copy -> copy.secrets = secrets.stream().map(String::strip).toList());
    }

    /** Sets how long a form can be submitted after it was shown: from 1 second to 365 days, and 12 hours by default. */
    public FormSettings lifetime(Duration lifetime) {
        if (lifetime.compareTo(Duration.ofSeconds(1)) < 0 || lifetime.compareTo(Duration.ofDays(365)) > 0) {
            throw new IllegalArgumentException("A form token lasts from 1 second to 365 days, not " + lifetime);
        }
        return with(copy -> copy.lifetime = lifetime);
    }

    /** Sets the fields that may differ between two submissions of the same form. The default is {@code _csrf}. */
    public FormSettings ignoredFields(Set<String> names) {
        return with(copy -> copy.ignoredFields = Set.copyOf(names));
    }

    /**
     * Sets whether a page with a token gets {@code Cache-Control: private, no-cache}, unless it has that header
     * already. It does by default. The Back button shows a page's used tokens in both cases. But a bookmark of the page
     * gives new tokens before the old ones expire only if the page is cached.
     */
    public FormSettings keepInHistory(boolean keeps) {
        return with(copy -> copy.keepsInHistory = keeps);
    }

    /** Shows the notices in the application's own design or language. The default is a plain page in English. */
    public FormSettings notices(FormNotice.Renderer renderer) {
        return with(copy -> copy.renderer = Objects.requireNonNull(renderer, "renderer"));
    }

    /** Sets the clock by which tokens expire, for tests. The default is the system clock. */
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
