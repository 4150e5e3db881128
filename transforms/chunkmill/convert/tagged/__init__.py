"""Journal articles and patents: XML that is respelled as HTML, for the HTML reader."""
