"""The charts. Their modules load matplotlib, so they are imported only when one is drawn."""
