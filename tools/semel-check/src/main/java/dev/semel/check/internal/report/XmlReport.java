package dev.semel.check.internal.report;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.Verdict;
import java.io.StringWriter;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes a report as JUnit XML. That format has no warnings, so a warning becomes a skipped test. */
public final class XmlReport {
    private XmlReport() {}

    public static String of(RunResult run, boolean strict) {
        long unproven = run.count(WARNING) + run.count(INCONCLUSIVE);
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeCharacters("\n");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "semel check " + run.target());
            xml.writeAttribute("tests", String.valueOf(run.checks().size()));
            xml.writeAttribute("failures", String.valueOf(run.count(FAILED) + (strict ? unproven : 0)));
            xml.writeAttribute("errors", "0");
            xml.writeAttribute("skipped", String.valueOf(run.count(SKIPPED) + (strict ? 0 : unproven)));
            for (CheckResult result : run.checks()) {
                xml.writeCharacters("\n  ");
                xml.writeStartElement("testcase");
                xml.writeAttribute("classname", run.target());
                xml.writeAttribute("name", result.check());
                writeOutcome(result, strict, xml);
                xml.writeEndElement();
            }
            xml.writeCharacters("\n");
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        return text.toString();
    }

    private static void writeOutcome(CheckResult result, boolean strict, XMLStreamWriter xml)
            throws XMLStreamException {
        Verdict verdict = result.verdict();
        if (verdict != PASSED) {
            xml.writeStartElement(verdict == FAILED || (strict && verdict != SKIPPED) ? "failure" : "skipped");
            xml.writeAttribute("message", CheckResult.word(verdict) + ": " + result.reason());
            xml.writeCharacters(String.join("\n", result.evidence()));
            xml.writeEndElement();
        }
    }
}
