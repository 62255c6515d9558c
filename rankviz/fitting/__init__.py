"""What a person shows or says → evidence → an axis that suits the album."""
