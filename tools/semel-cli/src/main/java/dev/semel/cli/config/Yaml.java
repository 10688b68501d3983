package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Builds nodes from the parser's events, so that the limits apply before anything grows and no tag can make an object.
 * The parser's own messages quote the file, so none is passed on.
 */
final class Yaml {
    private static final int MAX_DEPTH = 16;
    private static final int MAX_VALUES = 50_000;
    private static final int MAX_TEXT_LENGTH = 8192;
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final String STRING_TAG = "tag:yaml.org,2002:str";
    private static final String MERGE = "<<";

    private final String file;
    private final Parser parser;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int values;

    private Yaml(String file, String text) {
        LoadSettings settings = LoadSettings.builder().build();
        this.file = file;
        this.parser = new ParserImpl(settings, new StreamReader(settings, text));
    }

    static YamlNode parse(String file, String text) {
        try {
            return new Yaml(file, text).onlyDocument();
        } catch (MarkedYamlEngineException e) {
            throw malformed(file, text, e);
        } catch (ReaderException e) {
            long breaks = text.codePoints()
                    .limit(e.getPosition())
                    .filter(c -> c == '\n')
                    .count();
            throw new FilePosition(file, (int) breaks + 1)
                    .error("There is a control character here. Remove it, or save the file as UTF-8 text");
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw new UsageException(file + " is not valid YAML. Check its escapes and its % directives");
        }
    }

    /** An unclosed quote or a missing colon is noticed only later, so the line where that began is named too. */
    private static UsageException malformed(String file, String text, MarkedYamlEngineException e) {
        int line = lineOf(e.getProblemMark());
        int began = e.getContextMark().isPresent() ? lineOf(e.getContextMark()) : line;
        String written = text.lines().skip(began - 1).limit(line - began + 1).collect(Collectors.joining());
        return new FilePosition(file, line)
                .error("This is not valid YAML" + (began == line ? "" : ", in what began on line " + began) + ". "
                        + adviceOn(written));
    }

    private static String adviceOn(String written) {
        if (written.contains("\t")) {
            return "Use spaces, not tabs";
        }
        if (written.contains("\u00a0")) {
            return "Use plain spaces, not no-break spaces";
        }
        if (written.contains(" memory:")) {
            return "Quote a value that ends with a colon, as in store: \"memory:\"";
        }
        return "Check the indentation, put a space after each colon, and quote a value that starts with a symbol or"
                + " holds a colon and a space";
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }

    private YamlNode onlyDocument() {
        YamlNode only = new YamlNode.Empty(new FilePosition(file, 1));
        parser.next();
        while (parser.next().getEventId() == Event.ID.DocumentStart) {
            YamlNode document = node(0);
            parser.next();
            if (only instanceof YamlNode.Empty) {
                only = document;
            } else if (!(document instanceof YamlNode.Empty)) {
                throw document.position().error("A second document starts here. Remove the --- before it");
            }
        }
        return only;
    }

    private YamlNode node(int depth) {
        NodeEvent event = (NodeEvent) parser.next();
        FilePosition position = new FilePosition(file, lineOf(event.getStartMark()));
        if (depth > MAX_DEPTH) {
            throw position.error("This is nested more than " + MAX_DEPTH + " levels deep");
        }
        if (event instanceof AliasEvent alias) {
            return aliased(alias, position);
        }
        int before = values;
        count(1, position);
        YamlNode node = event instanceof ScalarEvent scalar
                ? scalar(scalar, position)
                : collection((CollectionStartEvent) event, position, depth);
        event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), new Anchored(node, values - before)));
        return node;
    }

    /** An anchor exists only once its value has ended, so no value can contain itself. */
    private YamlNode aliased(AliasEvent alias, FilePosition position) {
        Anchored anchored = anchors.get(alias.getAlias().getValue());
        if (anchored == null) {
            throw position.error("No earlier anchor has this alias's name. Quote a value that starts with *");
        }
        count(anchored.values(), position);
        return anchored.node();
    }

    private void count(int more, FilePosition position) {
        values += more;
        if (values > MAX_VALUES) {
            throw position.error("The file has more than " + MAX_VALUES + " values, counting all that aliases repeat");
        }
    }

    private static YamlNode scalar(ScalarEvent event, FilePosition position) {
        refuseTag(event.getTag().filter(tag -> !tag.equals(STRING_TAG)), position);
        String text = event.getValue();
        if (text.length() > MAX_TEXT_LENGTH) {
            throw position.error("This value is longer than " + MAX_TEXT_LENGTH + " characters");
        }
        if (text.indexOf(YamlText.UNDECODABLE) >= 0) {
            throw position.error("This is not UTF-8. Save the file as UTF-8");
        }
        boolean isNull = event.isPlain() && event.getTag().isEmpty() && NULLS.contains(text);
        return isNull ? new YamlNode.Empty(position) : new YamlNode.Scalar(position, text);
    }

    private YamlNode collection(CollectionStartEvent event, FilePosition position, int depth) {
        refuseTag(event.getTag(), position);
        YamlNode node = event instanceof MappingStartEvent ? mapping(position, depth) : sequence(position, depth);
        parser.next();
        return node;
    }

    private YamlNode sequence(FilePosition position, int depth) {
        List<YamlNode> items = new ArrayList<>();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            items.add(node(depth + 1));
        }
        return new YamlNode.Sequence(position, items);
    }

    private YamlNode mapping(FilePosition position, int depth) {
        Map<String, ConfigEntry> entries = new LinkedHashMap<>();
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            YamlNode key = node(depth + 1);
            if (!(key instanceof YamlNode.Scalar name)) {
                throw key.position().error("A setting's name must be a word. Quote a value that starts with {");
            }
            ConfigEntry earlier =
                    entries.put(name.text(), new ConfigEntry(name.text(), name.position(), node(depth + 1)));
            if (earlier != null) {
                throw name.position()
                        .error(earlier.label() + " is also set on line "
                                + earlier.position().line() + ". Keep one");
            }
        }
        ConfigEntry merge = entries.remove(MERGE);
        if (merge != null) {
            merge.sections().forEach(merged -> merged.all().forEach(one -> entries.putIfAbsent(one.name(), one)));
        }
        return new YamlNode.Mapping(position, entries);
    }

    private static void refuseTag(Optional<String> tag, FilePosition position) {
        if (tag.isPresent()) {
            throw position.error("Tags have no meaning here. Quote a value that starts with !");
        }
    }

    private record Anchored(YamlNode node, int values) {}
}
