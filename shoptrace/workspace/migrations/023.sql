-- Lets a clustering see which shops have changed, and their software, without reading their tokens.
CREATE INDEX features_in_brief ON features (content, version, substr(tokens, -8));
