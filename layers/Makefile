# `sam build` calls these, one for each layer and function of template.yaml, from the project's root.

# Bytecode is good for one Python version only, so the build runs on the functions' own.
BUILD := uv run --quiet --no-project --isolated --python 3.14 python layers/build.py

build-SharedLayer:
	$(BUILD) shared "$(ARTIFACTS_DIR)"

# A checkout builds the web app first. A wheel holds it built, without its source.
build-WebLayer:
	if [ -d web ]; then $(MAKE) web; fi
	$(BUILD) web "$(ARTIFACTS_DIR)"

build-%Function:
	$(BUILD) function "$(ARTIFACTS_DIR)"
