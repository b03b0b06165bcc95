"""The pipelines beside the main one. Their stages that users run too are in emodist.stages."""
